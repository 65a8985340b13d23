// Pieces of Oniguruma patterns. They follow src/term/spelling.rs and src/syntax/lookahead.rs.

export const re = String.raw;

export const NAME_START = re`[\p{Alphabetic}\p{N}_]`;
const LETTER = re`[\p{Alphabetic}\p{N}\p{XID_Continue}]`;

/** What continues a name. The hyphens of `a->b` and `a-?b` don't. */
const TAIL = re`(?:\.?${LETTER}|-(?!>|\?${NAME_START}))`;

export const NAME = re`${NAME_START}${TAIL}*+`;

/** The last hyphen of `?a-(...)` subtracts. */
export const VARIABLE = re`\?${NAME_START}(?:(?!-\()${TAIL})*+`;

const DECIMAL = re`(?>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?:(?!${TAIL})|(?=-\())`;

/** A sign that touches the term before it is an operator. */
export const NUMBER = re`(?:(?<![\w)}"])[-+])?${DECIMAL}(?:/${DECIMAL})?`;

const QUOTED_TEXT = re`(?:[^"\\\n]|\\.)*+`;
export const QUOTED = re`"${QUOTED_TEXT}"`;
export const UNCLOSED_QUOTE = re`"${QUOTED_TEXT}(?=\n)`;

/** A `.` that starts no number, a `!` that starts no `!=`, or a `?` that starts no variable. */
export const TERMINATOR = re`(?<=[)}])[.?]\??|\.(?![0-9])|!(?!=)|\?\?|\?(?!${NAME_START})`;

/** What may follow a `?`, as in `Count(?n)? (3)`. */
export const ANSWER_LIMIT = re`[ \t]*\([-+0-9,. \t]*\)`;

/** Any of the words, where it is a whole name. */
export function oneOf(words: string): string {
  return re`(?:${words.trim().split(/\s+/).join("|")})(?!${TAIL})`;
}
