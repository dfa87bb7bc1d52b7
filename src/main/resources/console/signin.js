import {signIn} from './api.js';
import {h, update} from './dom.js';

export function signInPage(problem, done) {
  const token = h('input', {type: 'password', name: 'token', required: true, autocomplete: 'off', autofocus: true});
  const error = h('p.error', {role: 'alert'}, problem);
  const onsubmit = event => {
    event.preventDefault();
    signIn(token.value.trim()).then(done, refusal => update(error, refusal.message));
  };
  return {
    element: h('form.card.sign-in', {onsubmit},
      h('h1', 'Sign in'),
      h('p', 'Run ', h('code', 'triage console'), ' for a link that signs you in, or paste a token: your own, or the one in the file ',
        h('code', 'token'), ' in the data folder.'),
      h('label', 'Token', token),
      error,
      h('button.primary', 'Sign in')),
    async refresh() {},
  };
}
