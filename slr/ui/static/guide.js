// What the chosen model knows, beside the camera. A click shows a sign.
const MOST_WORDS = 60;
const guideSigner = new Signer(find(".slr-guide canvas"), { close: true });
const askForGuide = latestOnly(), askToShow = latestOnly();
let guideSigns = [];

async function loadGuide(title) {
  try {
    const { signs, advice } = await askForGuide("guide", { text: title });
    const own = taughtInUse() ? [...new Set(taught().checkpoint.examples.map(({ label }) => label))] : [];
    guideSigns = [...own.map((label) => ({ label })), ...(own.length && taught().checkpoint.alone ? [] : signs)];
    write(find(".slr-advice"), `${own.length ? "Your own signs are in use. " : ""}${advice} The pictures are rendered.`);
    listGuide();
    const first = guideSigns.find(({ shown }) => shown);
    find(".slr-guide figure").hidden = !first;
    if (first) await showInGuide(first.label);
  } catch (error) {
    write(find(".slr-advice"), error.message);
  }
}

function listGuide() {
  const squeezed = (text) => text.toLowerCase().replaceAll(" ", ""), wanted = squeezed(find(".slr-guide input").value);
  const found = guideSigns.filter(({ label }) => squeezed(label).includes(wanted));
  found.sort((a, b) => squeezed(b.label).startsWith(wanted) - squeezed(a.label).startsWith(wanted));
  const tabIndex = wanted ? 0 : -1; // the keyboard searches, so that it need not pass every sign
  const item = ({ label, picture, shown }) => make("li", {}, make(shown ? "button" : "span", shown ? { dataset: { show: label }, tabIndex } : {},
    ...(picture ? [make("img", { src: picture, alt: "" })] : []), make("b", { textContent: label })));
  const words = found.filter(({ picture }) => !picture), more = words.length - MOST_WORDS;
  const note = more > 0 ? `and ${more.toLocaleString("en")} more: search for them` : found.length ? "" : "This model knows no such sign.";
  find(".slr-chart").replaceChildren(...found.filter(({ picture }) => picture).map(item));
  find(".slr-words").replaceChildren(...words.slice(0, MOST_WORDS).map(item), ...(note ? [make("li", { textContent: note })] : []));
}

async function showInGuide(label) {
  const entry = await askToShow("show", { text: label });
  guideSigner.play(entry);
  find(".slr-guide figcaption").replaceChildren(make("b", { textContent: entry.label }), `: ${entry.description}`);
}

find(".slr-guide input").oninput = listGuide;
find(".slr-scroll").onclick = ({ target }) => {
  const label = target.closest("[data-show]")?.dataset.show;
  if (label) showInGuide(label).catch((error) => write(find(".slr-guide figcaption"), error.message));
};
