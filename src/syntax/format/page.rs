//! Breaks nested groups of text into lines. A group stays on one line if it fits, and else breaks at each gap.

use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;
const STEP: usize = 2;
/// Deeper nesting adds no indent, so that the output grows no faster than the input.
const MOST_INDENT: usize = 60;

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    Break(Break),
    /// It ends its line. With `continued`, a `\` goes before it.
    Comment {
        comment: &'a str,
        is_alone: bool,
        continued: bool,
    },
    /// Starts a group whose further lines start in this column.
    Align,
    /// Starts a group whose further lines are one step in from this line.
    Indent,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Break {
    /// What stands here if the line goes on.
    pub space: &'static str,
    /// The line breaks here only if the text up to the next gap does not fit.
    pub fills: bool,
    /// A break needs a `\`.
    pub continued: bool,
}

#[derive(Clone, Copy)]
struct Group {
    indent: usize,
    is_broken: bool,
}

pub(super) fn print(pieces: &[Piece<'_>]) -> String {
    let needs = needs(pieces);
    let (mut out, mut column, mut margin) = (String::new(), 0, 0);
    let (mut group, mut outer) = (Group { indent: 0, is_broken: true }, Vec::new());
    let new_line = |out: &mut String, indent: usize| {
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
        out.extend(std::iter::repeat_n(' ', indent));
        (indent, indent)
    };
    for (&piece, need) in pieces.iter().zip(needs) {
        let fits = column + need <= WIDTH;
        let is_line_empty = || out.trim_end_matches(' ').ends_with('\n');
        match piece {
            Piece::Break(gap) if group.is_broken && !(gap.fills && fits) && !is_line_empty() => {
                out.push_str(if gap.continued { " \\" } else { "" });
                (column, margin) = new_line(&mut out, group.indent);
            }
            Piece::Text(text) | Piece::Break(Break { space: text, .. }) => {
                out.push_str(text);
                column += text.width();
            }
            Piece::Comment { comment, is_alone, continued } => {
                let mark = if continued { "\\ " } else { "" };
                match (is_line_empty(), is_alone && !continued) {
                    (true, _) => {}
                    (false, true) => _ = new_line(&mut out, group.indent),
                    (false, false) => out.push_str("  "),
                }
                out.extend([mark, comment]);
                (column, margin) = new_line(&mut out, group.indent);
            }
            Piece::Align | Piece::Indent => {
                let is_aligned = matches!(piece, Piece::Align) && column <= MOST_INDENT;
                let indent = if is_aligned { column } else { (margin + STEP).min(MOST_INDENT) };
                outer.push(std::mem::replace(&mut group, Group { indent, is_broken: !fits }));
            }
            Piece::End => group = outer.pop().unwrap_or(group),
        }
    }
    out
}

/// For each group and each gap, the width from there to the first gap after it.
fn needs(pieces: &[Piece<'_>]) -> Vec<usize> {
    let mut needs = vec![0; pieces.len()];
    // Each entry is a piece and the width before it. The `closed` ones wait for the next gap.
    let (mut width, mut open, mut closed) = (0, Vec::new(), Vec::<(usize, usize)>::new());
    for (index, piece) in pieces.iter().enumerate() {
        if matches!(piece, Piece::Break(_) | Piece::Comment { .. }) {
            closed.drain(..).for_each(|(earlier, start)| needs[earlier] = width - start);
        }
        match piece {
            Piece::Text(text) => width += text.width(),
            Piece::Break(gap) => {
                closed.push((index, width));
                width += gap.space.len();
            }
            Piece::Comment { .. } => width += WIDTH + 1,
            Piece::Align | Piece::Indent => open.push((index, width)),
            Piece::End => closed.extend(open.pop()),
        }
    }
    closed.into_iter().for_each(|(earlier, start)| needs[earlier] = width - start);
    needs
}
