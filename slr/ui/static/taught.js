// Holds the visitor's signs where Gradio's events can read them.
function publish() {
  if ((props.value ?? "") === taughtInUse()) return;
  props.value = taughtInUse();
  trigger("change");
}
publish();
window.addEventListener("slr-taught", publish);
