//! Errors for text that makes no token: habits from other languages, and what editors do to files.

use std::sync::Arc;

use super::blanks_and_comments::line_length;
use super::lookahead::slashed_date_length;
use super::token::Token;
use crate::diagnostic::{Code, Error, Site, Source, Span};
use crate::term::spelling::{excerpt, is_unprintable};

pub(super) const CONDITIONAL_USAGE: &str =
    "a rule is written `A => B`, and a choice of values `if a < b then c else d`";

/// Marks from other notations, each with what to write instead. A longer mark comes before its prefixes.
const FOREIGN_MARKS: &[(&[&str], &str)] = &[
    (&[":-", "<-"], "a rule runs from left to right: `Q(X) :- P(X), R(X).` is `all(x)({P(x), R(x)} &=> Q(x)).`"),
    (&["?-"], "a question ends with `?`, and its variables start with one: `Parent(?x, bob)?`"),
    (&["<->", "<==>", "↔", "⇔", "≡"], "write `<=>` for \"if and only if\""),
    (&["->", "==>", "= >", "→", "⇒", "⟹", "⊃"], "write `=>` for \"implies\""),
    (&["& =>", "&->", "&>", "&="], "the arrow that needs every antecedent is `&=>`, with no space inside"),
    (&["&&", "&", "∧", "/\\"], "write `A and B`, or `{A, B} &=> C` for a rule that needs both"),
    (&["||", "|", "∨", "\\/"], "write `A or B`, or `{A, B} v=> C` for a rule that needs either"),
    (&["\\+"], "write `unproven(F)` for \"F can't be derived\", or `~F` for \"F is false\""),
    (&["¬", "∼", "˜", "～"], "write `~` for \"not\""),
    (&["∀"], "write `all(x)(P(x) => Q(x))`"),
    (&["\\=", "<>", "≠"], "write `!=` for \"is different from\""),
    (&["=<", "≤"], "write `<=` to compare, or `A => B` for a rule"),
    (&["≥"], "write `>=`"),
    (&["=="], "write `=` to compare, or `A => B` for a rule"),
    (&["**", "^"], "after `load math`, write `Power(a, b)`"),
    (&["×", "·"], "write `*` to multiply"),
    (&["÷"], "write `/` to divide"),
    (&["#row"], "`#row` goes among the columns of `load-facts`; the rows of `load-data` have numbers already"),
    (&["%"], "a comment starts with `;`; after `load math`, a remainder is `Rem(a, b)` or `Mod(a, b)`"),
    (&["//", "/*", "#", "--"], "a comment starts with `;`, and a name with such a mark goes in double quotes"),
    (&["+", "-", "*"], "an operator goes between two operands; a name with such a mark goes in double quotes"),
    (&["/"], "a path or a name with a `/` goes in double quotes"),
    (&["−", "–", "—", "‑", "‐"], "this is a typographic dash: type a plain `-`"),
    (&["“", "”", "„", "‘", "’", "«", "»"], "this is a curly quote: put text between straight double quotes, `\"`"),
    (&["'", "`"], "text goes between double quotes, as in \"New York\" or \"O'Brien\""),
    (&["[", "]"], "arguments go in parentheses, and sets in braces: `Stocks(north, {nails, glue})`"),
    (&["\\"], "a `\\` continues a line only at its very end; a path goes in double quotes"),
    (&["\0"], "this is not a text file, or is UTF-16 with no byte order mark: save it as UTF-8"),
];

/// The error for text that starts no token.
pub(super) fn unreadable(source: &Arc<Source>, start: usize) -> Error {
    let rest = &source.text[start..];
    let site = |length| Site::new(source, Span { start, end: start + length });
    if rest.starts_with('"') {
        return Error::new(Code::UNCLOSED, "this quoted text is never closed")
            .at(site(line_length(rest)), "")
            .with_hint(if rest[..line_length(rest)].contains(['“', '”']) {
                "a curly quote does not close it: use a straight `\"`"
            } else {
                "end it with `\"` on the same line; inside it, write `\\\"` for a quote, `\\\\` for a backslash \
                 and `\\n` for a line break"
            });
    }
    if let length @ 1.. = slashed_date_length(rest) {
        return Error::new(
            Code::SYNTAX_ERROR,
            format!("`{}` could be a date or two divisions", excerpt(&rest[..length])),
        )
        .at(site(length), "")
        .with_hint("write a date as in 2027-01-31, put a name in double quotes, or add spaces to divide");
    }
    let first = rest.chars().next().unwrap_or_default();
    let known = FOREIGN_MARKS
        .iter()
        .find_map(|&(marks, hint)| Some((*marks.iter().find(|&mark| rest.starts_with(mark))?, hint)));
    let is_invisible = is_unprintable(first) || !first.is_ascii() && first.escape_debug().len() > 1;
    let (mark, hint) = known.unwrap_or((
        &rest[..first.len_utf8()],
        if is_invisible { "delete it" } else { "a name with this character goes in double quotes" },
    ));
    let message = if is_invisible {
        format!("unexpected invisible character U+{:04X}", u32::from(first))
    } else {
        format!("unexpected `{mark}`")
    };
    Error::new(Code::SYNTAX_ERROR, message).at(site(mark.len()), "").with_hint(hint)
}

pub(super) fn unclosed_in_free_text(source: &Arc<Source>, start: usize) -> Error {
    let site = Site::new(source, Span { start, end: start + 1 });
    Error::new(Code::UNCLOSED, format!("this `{}` is never closed", site.text())).at(site, "")
}

/// What to write for a word from another notation, which was read as a name. `next` is the token after it.
pub(super) fn foreign_word(word: &str, next: Token) -> Option<&'static str> {
    Some(match word.to_ascii_lowercase().as_str() {
        "not" => "write `~F` for \"F is false\", or `unproven(F)` for \"F can't be derived\"",
        "and" | "or" if word.starts_with(['A', 'O']) => "`and` and `or` are written in lower case",
        "if" | "then" | "else" | "implies" => CONDITIONAL_USAGE,
        "iff" => "write `A <=> B`, or `iff{A, B}`",
        "xor" | "nand" | "nor" => "this connective goes before its members, as in `xor{A, B}`",
        "all" | "forall" if next != Token::End => "a rule about everything is written `all(x)(P(x) => Q(x))`",
        _ => return None,
    })
}
