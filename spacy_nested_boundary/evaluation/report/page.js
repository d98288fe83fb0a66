const passages = Array.from(document.querySelectorAll("template"), (template) => ({
  template,
  errors: JSON.parse(template.dataset.errors),
}));

// A passage without a confidence, which has only missed mentions, goes last either way.
function byConfidence(chosen, matches, direction) {
  const rank = ({ errors }) =>
    Math.min(...errors.filter(matches).map(({ score }) => (score === null ? 1e9 : direction * score)));
  return chosen
    .map((passage) => [rank(passage), passage])
    .sort(([a], [b]) => a - b)
    .map(([, passage]) => passage);
}

browse(() => {
  const encoded = element("label").selectedOptions[0].dataset.label;
  const label = encoded === undefined ? null : JSON.parse(encoded);
  const wantedKind = element("kind").value;
  const direction = Number(element("order").value);
  const matches = ({ kind, labels }) =>
    (!wantedKind || kind === wantedKind) && (label === null || labels.includes(label));
  const chosen = passages.filter(({ errors }) => errors.some(matches));
  const count = chosen.reduce((sum, { errors }) => sum + errors.filter(matches).length, 0);
  return {
    chosen: direction ? byConfidence(chosen, matches, direction) : chosen,
    summary: `${counted(count, "error")} in ${counted(chosen.length, "passage")}`,
    nothing: "No errors",
    isWanted: ({ errors }, { dataset }) => !dataset.error || matches(errors[dataset.error]),
  };
});
