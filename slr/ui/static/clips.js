element.addEventListener("click", ({ target }) => {
  if (target.dataset.sign) trigger("select", { index: Number(target.dataset.sign), value: target.value });
});

// A browser's own recording does not state its length. The player learns it by going to the end.
document.addEventListener("loadedmetadata", ({ target: video }) => {
  if (video.srcObject || video.duration !== Infinity) return;
  video.addEventListener("seeked", () => (video.currentTime = 0), { once: true });
  video.currentTime = Number.MAX_SAFE_INTEGER;
}, true);
