//! The colours of all pictures, and the kinds of box and arrow.

const GREY: &str = "#6b7280";
const BLUE: &str = "#2f6bbf";
const GREEN: &str = "#2b8049";
pub(super) const AMBER: &str = "#b26f00";
pub(super) const RED: &str = "#c0362c";
pub(super) const VIOLET: &str = "#7c3aed";

pub(super) const INK: &str = "#1f2937";
pub(super) const FAINT_INK: &str = "#4b5563";
pub(super) const GRID: &str = "#e5e7eb";

/// Okabe and Ito's colours, which colour-blind readers can tell apart. There are no more curves than these.
pub(super) const SERIES: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

/// A kind of box. The legend shows those that have a meaning.
#[derive(PartialEq)]
pub(super) struct Tone {
    pub fill: &'static str,
    pub stroke: &'static str,
    pub meaning: &'static str,
}

impl Tone {
    pub const fn grey(meaning: &'static str) -> Self {
        Self { fill: "#f3f4f6", stroke: GREY, meaning }
    }

    pub const fn blue(meaning: &'static str) -> Self {
        Self { fill: "#eaf2fd", stroke: BLUE, meaning }
    }

    pub const fn green(meaning: &'static str) -> Self {
        Self { fill: "#e8f6ec", stroke: GREEN, meaning }
    }

    pub const fn amber(meaning: &'static str) -> Self {
        Self { fill: "#fdf3dc", stroke: AMBER, meaning }
    }

    pub const fn red(meaning: &'static str) -> Self {
        Self { fill: "#fdeaea", stroke: RED, meaning }
    }
}

/// A kind of arrow.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct ArrowStyle {
    pub colour: &'static str,
    pub is_dashed: bool,
    pub meaning: &'static str,
}

impl ArrowStyle {
    pub const PLAIN: Self = Self { colour: GREY, is_dashed: false, meaning: "" };
}
