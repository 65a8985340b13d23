//! Which day each cell of a column means. Only the column's other cells or a pattern settle the order of day and month.

use jiff::civil::Date;

use super::cell::{Time, WrittenDate};
use super::pattern::{DatePattern, Order};

/// Why a cell gives no date.
pub(in crate::data) enum Doubt<'a> {
    NoDate,
    /// It has the shape of a date, but the calendar has no such day in the column's order.
    Impossible,
    DayOrMonth,
    /// This other cell has day and month the other way round.
    Clash(&'a str),
    Century(Vec<Order>),
    TimeOfDay(Vec<Order>),
}

impl Doubt<'_> {
    /// What is wrong with the cell, as the rest of a sentence about it.
    pub fn complaint(&self) -> String {
        match self {
            Self::NoDate => "is not a date".to_owned(),
            Self::Impossible => "is no day of the calendar".to_owned(),
            Self::DayOrMonth => "could have the day or the month first, and no other cell shows which".to_owned(),
            Self::Clash(other) => format!("has day and month the other way round from `{other}`"),
            Self::Century(_) => "has a year of two digits, which could be of any century".to_owned(),
            Self::TimeOfDay(_) => "has a time of day".to_owned(),
        }
    }

    /// How to load the column, which a statement writes as `name`, if a pattern would settle the doubt.
    pub fn cure(&self, name: &str) -> Option<String> {
        let patterns = |orders: &[Order], more: &str| {
            let typed = |order: &Order| format!("`{name}:date(\"{}{more}\")`", order.pattern());
            orders.iter().map(typed).collect::<Vec<_>>().join(" or ")
        };
        Some(match self {
            Self::NoDate | Self::Impossible | Self::Clash(_) => return None,
            Self::DayOrMonth => format!("load the column as {}", patterns(&[Order::Dmy, Order::Mdy], "")),
            Self::Century(orders) => {
                format!("for the years 1950 to 2049, load the column as {}", patterns(orders, " from 1950"))
            }
            Self::TimeOfDay(orders) => format!("to drop the times, load the column as {}", patterns(orders, " time")),
        })
    }
}

/// Reads the cells of one column.
pub(in crate::data) struct DateReader<'a> {
    pattern: DatePattern,
    /// For each separator, the first cell that fits one order alone, and that order.
    witnesses: Vec<(char, &'a str, Order)>,
}

impl<'a> DateReader<'a> {
    /// `cells` are the column's different cells.
    pub fn new(pattern: DatePattern, cells: impl Iterator<Item = &'a str>) -> Self {
        let mut reader = Self { pattern, witnesses: Vec::new() };
        for cell in cells.take_while(|_| pattern.order.is_none()) {
            if let Some(written) = WrittenDate::parse(cell).filter(|&written| is_open(written))
                && reader.witness(written).is_none()
                && let [order] = fitting(written)[..]
            {
                reader.witnesses.push((written.separator, cell, order));
            }
        }
        reader
    }

    fn witness(&self, written: WrittenDate) -> Option<(&'a str, Order)> {
        let witness = self.witnesses.iter().find(|(separator, ..)| *separator == written.separator);
        witness.filter(|_| is_open(written)).map(|&(_, cell, order)| (cell, order))
    }

    pub fn read(&self, cell: &str) -> Result<Date, Doubt<'a>> {
        let DatePattern { order, first_year, drops_time } = self.pattern;
        let compact_order = order.unwrap_or(Order::Ymd);
        let compact = WrittenDate::parse_compact(cell, compact_order);
        let written = compact.or_else(|| WrittenDate::parse(cell)).ok_or(Doubt::NoDate)?;
        let stated = if compact.is_some() { Some(compact_order) } else { order.filter(|_| !written.shows_its_order()) };
        let mut orders = fitting(written);
        orders.retain(|&own| stated.is_none_or(|stated| own == stated));
        if let Some((other, order)) = self.witness(written).filter(|_| !orders.is_empty()) {
            orders.retain(|&own| own == order);
            if orders.is_empty() {
                return Err(Doubt::Clash(other));
            }
        }
        let [first, ref others @ ..] = orders[..] else { return Err(Doubt::Impossible) };
        let Some(date) = written.date(first, first_year) else { return Err(Doubt::Century(orders)) };
        if written.time == Time::OfDay && !drops_time {
            return Err(Doubt::TimeOfDay(orders));
        }
        if others.iter().any(|&order| written.date(order, first_year) != Some(date)) {
            return Err(Doubt::DayOrMonth);
        }
        Ok(date)
    }
}

/// Whether it is like `1/2/2027`, of which just the order of day and month is open.
fn is_open(written: WrittenDate) -> bool {
    written.has_full_year() && !written.shows_its_order()
}

fn fitting(written: WrittenDate) -> Vec<Order> {
    Order::ALL.into_iter().filter(|&order| written.fits(order)).collect()
}
