"use strict";

const PAGE_SIZE = 25;
const element = (id) => document.getElementById(id);

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Shows passages a page at a time. Each waits in a template, which is not laid out, so thousands
// cost the browser little. `choose` reads the controls, and says which passages and bars to show.
function browse(choose) {
  let page = 0;

  function show(newPage) {
    page = newPage;
    const { chosen, summary, nothing, isWanted } = choose();
    const pages = Math.ceil(chosen.length / PAGE_SIZE);
    const articles = chosen.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map((passage) => {
      const article = passage.template.content.cloneNode(true);
      for (const bar of article.querySelectorAll(".nested-bar")) {
        bar.classList.toggle("filtered-out", !isWanted(passage, bar));
      }
      return article;
    });
    element("passages").replaceChildren(...articles);
    element("status").value = pages ? `${summary}, page ${page + 1} of ${pages}` : nothing;
    element("previous").disabled = page === 0;
    element("next").disabled = page + 1 >= pages;
  }

  function turnTo(newPage) {
    show(newPage);
    element("controls").parentElement.scrollIntoView();
  }

  element("controls").addEventListener("input", () => turnTo(0));
  element("previous").addEventListener("click", () => turnTo(page - 1));
  element("next").addEventListener("click", () => turnTo(page + 1));
  show(0);
}
