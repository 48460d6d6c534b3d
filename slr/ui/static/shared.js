// What the Live and Learn tabs both use.
const find = (selector, within = element) => within.querySelector(selector);

function here(path) {
  const address = new URL(path, location.origin + location.pathname.replace(/\/?$/, "/"));
  const signature = new URLSearchParams(location.search).get("__sign"); // a private Space lets nothing in without it
  if (signature) address.searchParams.set("__sign", signature);
  return address;
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function make(tag, properties = {}, ...children) {
  const { dataset, ...own } = properties, node = Object.assign(document.createElement(tag), own);
  Object.assign(node.dataset, dataset);
  node.append(...children);
  return node;
}

async function ask(what, question = {}) {
  const request = { method: "POST", body: JSON.stringify(question), headers: { "content-type": "application/json" } };
  const response = await fetch(here(`learn/${what}`), request).catch(() => null);
  if (!response) throw new Error("The server cannot be reached. Try again in a moment.");
  const answer = await response.json().catch(() => ({ error: `The server refused that (${response.status}).` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Gives a function whose answer never comes if it has been called again since.
function latestOnly() {
  let count = 0;
  return async (...question) => {
    const own = ++count, answer = await ask(...question);
    return own === count ? answer : new Promise(() => {});
  };
}

// A browser may forbid storage, as in another site's frame. Then `keep` says so, and nothing outlives the page.
function kept(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

function keep(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// The visitor's own signs: { checkpoint, off }. They leave this browser only to be read with.
function taught() {
  return (window.slrTaught ??= kept("localStorage", "slr-taught") ?? {});
}

function taughtInUse() {
  return taught().checkpoint && !taught().off ? JSON.stringify(taught().checkpoint) : "";
}
