// Streams are followed from where they begin, since one may arrive after its tab was left, or lose its video to another.
const devices = navigator.mediaDevices, open = devices?.getUserMedia.bind(devices);

function isSeen(stream) {
  return [...document.querySelectorAll("video")].some(
    (video) => video.srcObject === stream && video.parentElement.getClientRects().length,
  );
}

if (devices) devices.getUserMedia = async (wanted) => {
  const stream = await open(wanted);
  const watch = setInterval(() => {
    if (stream.active && isSeen(stream)) return;
    clearInterval(watch);
    stream.getTracks().forEach((track) => track.stop());
    trigger("stop");
  }, 250);
  return stream;
};
