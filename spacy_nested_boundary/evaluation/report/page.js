"use strict";

const PAGE_SIZE = 25;
const element = (id) => document.getElementById(id);
const passages = Array.from(document.querySelectorAll("template"), (template) => ({
  template,
  errors: JSON.parse(template.dataset.errors),
}));

let page = 0;

function currentFilter() {
  const encoded = element("label").selectedOptions[0].dataset.label;
  const label = encoded === undefined ? null : JSON.parse(encoded);
  const wantedKind = element("kind").value;
  return ([kind, ...labels]) =>
    (!wantedKind || kind === wantedKind) && (label === null || labels.includes(label));
}

function draw({ template, errors }, matches) {
  const article = template.content.cloneNode(true);
  for (const bar of article.querySelectorAll("[data-error]")) {
    bar.classList.toggle("filtered-out", !matches(errors[bar.dataset.error]));
  }
  return article;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function show(newPage) {
  page = newPage;
  const matches = currentFilter();
  const chosen = passages.filter(({ errors }) => errors.some(matches));
  const errorCount = chosen.reduce((sum, { errors }) => sum + errors.filter(matches).length, 0);
  const pages = Math.ceil(chosen.length / PAGE_SIZE);
  const visible = chosen.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  element("passages").replaceChildren(...visible.map((passage) => draw(passage, matches)));
  element("status").value = pages
    ? `${counted(errorCount, "error")} in ${counted(chosen.length, "passage")}, page ${page + 1} of ${pages}`
    : "No errors";
  element("previous").disabled = page === 0;
  element("next").disabled = page + 1 >= pages;
}

function turnTo(newPage) {
  show(newPage);
  element("errors").scrollIntoView();
}

element("label").addEventListener("change", () => turnTo(0));
element("kind").addEventListener("change", () => turnTo(0));
element("previous").addEventListener("click", () => turnTo(page - 1));
element("next").addEventListener("click", () => turnTo(page + 1));
show(0);
