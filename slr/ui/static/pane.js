// On a phone the pane lies below the controls, where a new answer would go unseen.
async function reveal() {
  await new Promise(requestAnimationFrame); // by when the page has grown to hold it
  const choosing = document.activeElement?.matches("[role=combobox][aria-expanded=true]");
  if (matchMedia("(max-width: 760px)").matches && !choosing && !element.querySelector(".slr-empty:not([aria-busy])"))
    element.scrollIntoView({ block: element.querySelector("[aria-busy]") ? "nearest" : "start" });
}
watch("value", reveal);

// A hidden pane is not kept up to date, so it says when it comes into sight.
let seen = false;
new ResizeObserver(() => {
  if (seen === (seen = Boolean(element.offsetParent)) || !seen) return;
  trigger("expand");
  reveal();
}).observe(element);
