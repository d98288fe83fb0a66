const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

const documents = Array.from(document.querySelectorAll("template"), (template) => {
  const words = Array.from(template.content.querySelectorAll(".nested-text"), (c) => c.textContent);
  return {
    template,
    mentions: JSON.parse(template.dataset.mentions),
    text: fold(`${template.content.querySelector("h3").textContent} ${words.join("")}`),
  };
});
const labels = [...new Set(documents.flatMap(({ mentions }) => mentions.map(([label]) => label)))];
element("label").append(...labels.sort().map((label) => new Option(label)));

browse(() => {
  const wantedLabel = labels[element("label").selectedIndex - 1];
  const lowest = Number(element("score").value);
  const onlyNested = element("nested").checked;
  const search = fold(element("search").value);
  const matches = ([label, score, isNested]) =>
    (wantedLabel === undefined || label === wantedLabel) &&
    (score === null || score >= lowest) &&
    (isNested || !onlyNested);
  const needsMention = wantedLabel !== undefined || lowest > 0 || onlyNested;
  const chosen = documents.filter(
    ({ mentions, text }) => text.includes(search) && (!needsMention || mentions.some(matches)),
  );
  const count = chosen.reduce((sum, { mentions }) => sum + mentions.filter(matches).length, 0);
  return {
    chosen,
    summary: `${counted(count, "mention")} in ${counted(chosen.length, "document")}`,
    nothing: "Nothing matches",
    isWanted: ({ mentions }, bar) => matches(mentions[bar.dataset.mention]),
  };
});
