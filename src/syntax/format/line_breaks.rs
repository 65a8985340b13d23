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

/// The text so far.
#[derive(Default)]
struct Page {
    text: String,
    column: usize,
    /// The indent of the last line.
    margin: usize,
}

impl Page {
    fn is_line_empty(&self) -> bool {
        self.text.trim_end_matches(' ').ends_with('\n')
    }

    fn new_line(&mut self, indent: usize) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(' ', indent));
        self.column = indent;
        self.margin = indent;
    }
}

pub(super) fn print(pieces: &[Piece<'_>]) -> String {
    let mut page = Page::default();
    let mut group = Group { indent: 0, is_broken: true };
    let mut outer = Vec::new();
    for (&piece, need) in pieces.iter().zip(needs(pieces)) {
        let fits = page.column + need <= WIDTH;
        match piece {
            Piece::Break(gap) if group.is_broken && !(gap.fills && fits) && !page.is_line_empty() => {
                page.text.push_str(if gap.continued { " \\" } else { "" });
                page.new_line(group.indent);
            }
            Piece::Text(text) | Piece::Break(Break { space: text, .. }) => {
                page.text.push_str(text);
                page.column += text.width();
            }
            Piece::Comment { comment, is_alone, continued } => {
                if !page.is_line_empty() {
                    if is_alone && !continued {
                        page.new_line(group.indent);
                    } else {
                        page.text.push_str("  ");
                    }
                }
                page.text.extend([if continued { "\\ " } else { "" }, comment]);
                page.new_line(group.indent);
            }
            Piece::Align | Piece::Indent => {
                let is_aligned = matches!(piece, Piece::Align) && page.column <= MOST_INDENT;
                let indent = if is_aligned { page.column } else { (page.margin + STEP).min(MOST_INDENT) };
                outer.push(group);
                group = Group { indent, is_broken: !fits };
            }
            Piece::End => group = outer.pop().unwrap_or(group),
        }
    }
    page.text
}

/// For each group and each gap, the width from there to the first gap after it.
fn needs(pieces: &[Piece<'_>]) -> Vec<usize> {
    let mut needs = vec![0; pieces.len()];
    // Each entry is a piece and the width before it. The `closed` ones wait for the next gap.
    let mut width = 0;
    let mut open = Vec::new();
    let mut closed = Vec::<(usize, usize)>::new();
    for (index, piece) in pieces.iter().enumerate() {
        if matches!(piece, Piece::Break(_) | Piece::Comment { .. }) {
            for (earlier, start) in closed.drain(..) {
                needs[earlier] = width - start;
            }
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
    for (earlier, start) in closed {
        needs[earlier] = width - start;
    }
    needs
}
