const [search, flagged, shown, noMatch] = ["search", "flagged", "shown", "no-match"].map((id) =>
  document.getElementById(id),
);
const cards = [...document.querySelectorAll("article")].map((element) => ({
  element,
  text: element.querySelector(".about").textContent.toLowerCase(),
  isFlagged: element.querySelector(".tag") !== null,
}));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  let count = 0;
  for (const card of cards) {
    const matches = words.every((word) => card.text.includes(word)) && (card.isFlagged || !flagged.checked);
    card.element.hidden = !matches;
    count += matches;
  }
  shown.textContent = count === cards.length ? count : `${count} of ${cards.length}`;
  noMatch.hidden = count > 0;
}

for (const input of [search, flagged]) {
  input.addEventListener("input", () => {
    filter();
    const columns = document.getElementById("columns");
    if (columns.getBoundingClientRect().top < 0) columns.scrollIntoView();
  });
}

// A link must reach its column even while a search hides it.
document.addEventListener("click", (event) => {
  if (event.target.closest("a.name")) {
    search.value = "";
    flagged.checked = false;
    filter();
  }
});
