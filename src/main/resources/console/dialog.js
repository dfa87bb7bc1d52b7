// Asks before a change, and takes a name and a note for the audit trail.
import {caller} from './api.js';
import {h, update} from './dom.js';
import {button, prose} from './parts.js';

const NAME = 'triage.name';

/** What the audit trail gets where no name is verified. */
export const claimedName = () => localStorage.getItem(NAME) || 'console';

/** Opens a dialog. `choice(label, kind, act)` makes a button that acts and, if that works, closes it. */
export function dialog(title, ...content) {
  const who = h('input', {name: 'who', value: localStorage.getItem(NAME), placeholder: 'console', maxlength: 100});
  const note = h('input', {name: 'note', placeholder: 'Why, for whoever comes next', maxlength: 2000});
  const [error, choices] = [h('p.error', {role: 'alert'}), h('fieldset.actions')];
  const element = h('dialog', {'aria-label': title, onclose: () => element.remove()},
    h('h2', title), content, h('div.fields', !caller()?.name && h('label', 'Your name', who), h('label', 'Note', note)),
    h('footer', error, choices));
  const fail = problem => update(error, problem && prose(problem.message));

  const choice = (label, kind, act) => button(label, async () => {
    choices.disabled = true;
    try {
      localStorage.setItem(NAME, who.value.trim());
      await act({who: claimedName(), note: note.value.trim()});
      element.close();
      dispatchEvent(new Event('refresh'));
    } catch (problem) {
      fail(problem);
    }
    choices.disabled = false;
  }, kind);
  const offer = (...buttons) => update(choices, button('Close', () => element.close(), 'quiet'), buttons);

  offer();
  document.body.append(element);
  element.showModal();
  return {choice, offer, fail};
}

let toastTimer;

export function toast(message) {
  const element = document.getElementById('toast');
  update(element, prose(message));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => update(element), 6000);
}

/** Names what a dialog acts on, as [name, value]. Those with no value are left out. */
export const target = facts =>
  h('dl.target', facts.filter(([, value]) => value).map(([name, value]) => [h('dt', name), h('dd', value)]));
