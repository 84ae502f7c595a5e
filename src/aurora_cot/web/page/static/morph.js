// Brings an element's contents up to date in place, so that focus, selection, typed text and
// unfolded parts survive each redrawing.

export function morph(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  // The server's wish is kept apart from `open`, which is the visitor's to change.
  for (const fold of template.content.querySelectorAll("details[open]")) fold.dataset.open = "";
  morphChildren(element, template.content);
}

function morphChildren(parent, model) {
  const ids = new Set([...model.children].map((child) => child.id));
  for (const child of [...parent.children]) if (child.id && !ids.has(child.id)) child.remove();

  let next = parent.firstChild;
  for (const wanted of [...model.childNodes]) {
    let match = next;
    while (match && !(match.nodeName === wanted.nodeName && match.id === wanted.id)) {
      match = wanted.id ? match.nextSibling : null;
    }
    if (match) {
      removeBetween(next, match);
      update(match, wanted);
      next = match.nextSibling;
    } else {
      parent.insertBefore(wanted, next);
    }
  }
  removeBetween(next, null);
}

function removeBetween(node, end) {
  while (node !== end) {
    const following = node.nextSibling;
    node.remove();
    node = following;
  }
}

function update(node, wanted) {
  if (!(node instanceof Element)) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  if (node.matches("details") && node.dataset.open === wanted.dataset.open) wanted.open = node.open;
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  // What is inside a part marked `data-own` is the script's to draw.
  if (!node.matches("[data-own]")) morphChildren(node, wanted);
}
