element.addEventListener("click", ({ target }) => {
  if (target.dataset.try) trigger("select", { index: 0, value: target.dataset.try });
  if (!target.dataset.fold) return;
  const open = target.ariaExpanded !== "true";
  target.ariaExpanded = String(open);
  for (const row of element.querySelectorAll(`[data-under="${target.dataset.fold}"]`)) row.hidden = !open;
});
