// Advice is written once, for the terminal, and some of it is stored. This names the buttons instead.

const BUTTONS = [
  [/To resume all, run `triage resume [^`]+`/g, 'To resume all, press Resume on their alert'],
  [/To resume, run `triage resume [^`]+`/g, 'To continue, press Resume'],
  [/run `triage resume [^`]+`/g, 'press Resume'],
  [/(To give up on it,) run `triage skip [^`]+`/g, '$1 press Skip beside it under Waiting messages'],
  [/run `triage skip [^`]+`/g, 'press End hold under Waiting messages'],
  [/run `triage dlq replay[^`]*`/g, 'press Replay under Dead letters'],
  [/ \(see `triage [a-z ]+`\)/g, ''],
  ['or skip them, or discard them by id', 'or discard them one by one, or end their holds'],
  [/`triage status` (lists|says)/g, 'The overview $1'],
  [/ `triage dlq jobs` shows when\./g, ''],
  [/add --force/g, 'tick “Force”'],
  [/add (?=--confirm-)/g, 'tick '],
  [/(?<=^|[ (])--confirm-acted\b/g, '“The partner did act”'],
  [/(?<=^|[ (])--force\b/g, '“Force”'],
  [/(?<=^|[ (])--confirm-unknown\b/g, '“The partner did not act”'],
];

/** What a replay or a discard selected, which is recorded as command-line options. */
export const withoutFlags = subject => subject.replace(/ --(?=[a-z])/g, ' ');

export const forConsole = text => BUTTONS.reduce((words, [command, button]) => words.replace(command, button), text);
