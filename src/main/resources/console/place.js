// Keeps the place in a page, so that Back returns to it: its parameters in the address, and its scroll here.
import {query} from './api.js';
import {h} from './dom.js';

const scrolls = new Map();
let shown = {};

history.scrollRestoration = 'manual';

export function address(hash = location.hash) {
  const [, path, parameters] = hash.match(/^#?([^?]*)(.*)$/s);
  return {path: path || '/', parameters: Object.fromEntries(new URLSearchParams(parameters))};
}

/** For a page that is about to be shown. Returns how far it was scrolled, if the user has been here. */
export function arrive() {
  scrolls.set(shown.id, scrollY);
  if (!history.state) history.replaceState({id: Math.random(), from: shown.hash}, '');
  shown = {id: history.state.id, hash: location.hash};
  return scrolls.get(shown.id) ?? 0;
}

/** Puts values into the address, with no new entry in the history. An empty value leaves it. */
export function remember(values) {
  const {path, parameters} = address();
  shown.hash = '#' + path + query({...parameters, ...values});
  history.replaceState(history.state, '', shown.hash);
}

/** A link to a list. If the user came from that list, it returns to the same place in it. */
export function backLink(href, label) {
  const from = history.state?.from;
  if (from === undefined || address(from).path !== address(href).path) return h('a.back', {href}, `← ${label}`);
  return h('a.back', {
    href: from,
    onclick: event => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      history.back();
    },
  }, `← ${label}`);
}
