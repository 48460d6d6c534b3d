// The frames are all in the page, so a slider only chooses which is shown.
function show(card, at) {
  const figure = card.querySelector(".slr-moments").children[at];
  for (const list of card.querySelectorAll(".slr-moments, .slr-bars"))
    [...list.children].forEach((item, own) => item.classList.toggle("slr-current", own === at));
  for (const button of card.querySelectorAll("button[data-sign]"))
    button.setAttribute("aria-pressed", button.dataset.sign === figure.dataset.sign);
  for (const slider of card.querySelectorAll("input")) slider.value = at;
  return Number(figure.dataset.time);
}

// Two models may cut a clip differently, so the other card follows by time.
function move(card, at) {
  const time = show(card, at);
  for (const other of element.querySelectorAll("section")) {
    const gaps = [...other.querySelectorAll("figure")].map((figure) => Math.abs(figure.dataset.time - time));
    if (other !== card) show(other, gaps.indexOf(Math.min(...gaps)));
  }
}

element.addEventListener("input", ({ target }) => move(target.closest("section"), Number(target.value)));
element.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-sign]")) move(target.closest("section"), Number(target.value));
});

// Gradio patches the old cards into the new, which leaves a slider where it was dragged.
function start() {
  const card = element.querySelector("section");
  if (card) move(card, Number(card.dataset.start));
}
watch("value", start);
start();
