// Where statements start and end. A command's word is special only at a start.

import { include, type Rule, scope, token } from "./rule";
import { ANSWER_LIMIT, NAME, NAME_START, oneOf, re, TERMINATOR, UNCLOSED_QUOTE } from "./spelling";
import { plainName, predicate } from "./terms";

/** Command words, with blanks between them. */
interface Words {
  /** SNePS's, which may be in any letter case. */
  sneps?: string;
  own?: string;
  /** Those that are propositions where they could be, as in `save.` */
  shared?: string;
}

const INFIX = re`[ \t]*(?:${oneOf("and or")}(?![ \t]*\{)|&=>|!=|[=<>*]|[+/] )`;
const AS_PROPOSITION = re`[ \t]*(?:!|\?(?!${NAME_START})|(?:v|[0-9]+)=>)`;

function commandWord({ sneps, own, shared }: Words): string {
  const choices = [
    sneps && re`${oneOf(sneps)}|(?i:${oneOf(sneps)})(?!${AS_PROPOSITION}|[ \t]*\()`,
    own && oneOf(own),
    shared && re`${oneOf(shared)}(?!${AS_PROPOSITION}|[ \t]*\.(?![0-9]))`,
  ];
  return re`(?:${choices.filter(Boolean).join("|")})(?!\(|${INFIX})`;
}

/** An unclosed quote hides the terminator on its line, so it ends the statement itself. */
function ending(terminator: string, otherwise = "(?!)"): Rule {
  return {
    end: re`(${terminator})((?<=\?)${ANSWER_LIMIT})?|(${UNCLOSED_QUOTE})|${otherwise}`,
    endCaptures: {
      1: scope("punctuation.terminator"),
      2: { patterns: [token("constant.numeric", "[0-9]+")] },
      3: scope("string.quoted.double.unclosed"),
    },
  };
}

function command(words: Words, patterns: Rule[], terminator = TERMINATOR): Rule {
  return {
    begin: commandWord(words),
    beginCaptures: { 0: scope("keyword.control.statement") },
    ...ending(terminator, re`(?=\n)`),
    patterns,
  };
}

/** Brackets carry a command past its line. A terminator closes them all, so that one left open does little harm. */
function brackets(patterns: Rule[]): Rule {
  return { begin: "[({]", end: re`[)}]|(?=${TERMINATOR}|${UNCLOSED_QUOTE})`, patterns };
}

export const formulas: Rule = { patterns: [brackets(include("formulas")), ...include("term")] };

export const columns = brackets([
  ...include("comment", "quoted", "columns"),
  { match: re`:[ \t]*(${oneOf("text number date")})`, captures: { 1: scope("storage.type") } },
  token("variable.language.row", oneOf("#row")),
  token("variable.other.property", NAME),
]);

export const freeText: Rule = {
  patterns: [
    ...include("comment", "continuation", "quoted"),
    { begin: re`[({\[]`, end: re`[)}\]]|(?=${UNCLOSED_QUOTE})`, patterns: include("freeText") },
  ],
};

/** Words that are keywords outside brackets, unless they stand where a formula starts. */
function clauses(words: string): Rule[] {
  return [
    { match: re`\G[ \t]+${words}(?![ \t]*\()` },
    token("keyword.other.clause", re`(?<!~|> | and | or )${words}(?!\()`),
  ];
}

const ASK_CLAUSE = oneOf("order-by desc asc limit per into");

const commands = [
  command(
    { sneps: "ask askifnot askwh askwhnot", own: "askcount" },
    [...clauses(ASK_CLAUSE), ...include("formulas")],
    // The clauses may follow a `?`.
    re`(?!\?(?:${ANSWER_LIMIT})?[ \t]+${ASK_CLAUSE})(?:${TERMINATOR})`,
  ),
  command({ own: "expect expect-none expect-count" }, [...clauses(oneOf("within")), ...include("formulas")]),
  command(
    {
      sneps: "set-context add-to-context remove-from-context beliefs-about",
      own: `why load-data define-data derive-column bin-column
        load-network save-network learn-network learn-chances`,
      shared: "retract restore",
    },
    include("formulas"),
  ),
  // Among these commands' operands, no keyword or number is special.
  command(
    {
      sneps: `load demo set-mode-1 set-mode-2 clearkb clear-infer clear-infer-all lisp set-default-context
        list-contexts describe-context list-asserted-wffs list-wffs expert normal unlabeled
        br-mode br-tie-mode set-order`,
      own: "load-facts keep-min keep-max set-uvbr",
      shared: "declare save reload",
    },
    [...include("comment", "continuation", "quoted", "columns"), predicate, plainName],
  ),
  command({ sneps: "set-mode-3 define-frame trace untrace" }, include("freeText"), re`\.(?=[\s;])`),
];

const formula: Rule = { begin: re`(?=[^\s\x{feff}\x{200b}])`, ...ending(TERMINATOR), patterns: include("term") };

/** A stray terminator is taken here, since a formula must not start and end at one place. */
const strayTerminator = token("punctuation.terminator", TERMINATOR);

export const statements = [...include("comment", "continuation"), ...commands, strayTerminator, formula];
