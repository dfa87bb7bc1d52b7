// The only way that anything gets onto the page. It makes text nodes and never parses markup.

const SVG = new Set(['svg', 'g', 'rect', 'line', 'text', 'title']);
const UNSEEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spells out what would be invisible or would reverse the reading order. */
function visible(text) {
  return String(text).replaceAll('\r\n', '\n')
    .replace(UNSEEN, c => '\\u' + c.codePointAt(0).toString(16).padStart(4, '0'));
}

function nodes(children) {
  return children.flat(Infinity)
    .filter(child => child !== null && child !== undefined && child !== false && child !== '')
    .map(child => child instanceof Node ? child : document.createTextNode(visible(child)));
}

/** h('a.button', {href}, 'Open'). The attributes are optional; null and false children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...nodes(children));
  return element;
}

// A key or a click asks for a change, so the pointer counts only if it has moved since.
let pointing = false;
addEventListener('pointermove', ({pointerType}) => pointing = pointerType !== 'touch');
for (const name of ['keydown', 'click', 'hashchange']) addEventListener(name, () => pointing = false);

/**
 * Changes only what differs, so that a refresh keeps the focus, the scroll and selected text.
 * A row is an element with a `data-key`. It does not move while it is under the pointer or a dialog.
 */
export function update(parent, ...children) {
  const asking = document.querySelector('dialog[open]') && parent.closest('main');
  const row = pointing && document.querySelector('main [data-key]:hover');
  const top = row && row.getBoundingClientRect().top;
  patch(parent, nodes(children), list => asking || (row && list === row.parentNode));
  if (row && row.isConnected) keepAt(row, top);
  else if (!document.querySelector('dialog[open]')) document.body.removeAttribute('style');
}

/** Makes up for what has grown or shrunk above a row: by scrolling, or else with a gap. */
function keepAt(row, top) {
  const moved = () => Math.round(row.getBoundingClientRect().top - top);
  const {style} = document.body;
  if (moved() === 0) return;
  style.minHeight = `${scrollY + innerHeight + moved()}px`;
  scrollBy(0, moved());
  style.setProperty('--gap', `${(parseInt(style.getPropertyValue('--gap')) || 0) - moved()}px`);
}

const keyOf = node => node.dataset?.key;

function patch(parent, wanted, isHeld) {
  const unused = [...parent.childNodes];
  let placed = wanted.map(next => {
    const at = unused.findIndex(old => keyOf(old) === keyOf(next));
    const [old] = at < 0 ? [] : unused.splice(at, 1);
    if (old?.nodeName !== next.nodeName) return next;
    if (old.nodeType === Node.TEXT_NODE) {
      if (old.data !== next.data) old.data = next.data;
    } else {
      for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
      for (const {name, value} of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      old.onclick = next.onclick;
      patch(old, [...next.childNodes], isHeld);
    }
    return old;
  });
  if (isHeld(parent) && wanted.some(keyOf)) {
    unused.filter(keyOf).forEach(row => row.classList.add('gone'));
    placed = [...new Set([...[...parent.childNodes].filter(keyOf), ...placed])];
  }
  [...parent.childNodes].filter(old => !placed.includes(old)).forEach(old => old.remove());
  placed.forEach((node, i) => parent.childNodes[i] === node || parent.insertBefore(node, parent.childNodes[i] ?? null));
}
