//! A named index of pandas. It stores one after the columns or, if it is a range, only in the file's metadata.

use arrow_schema::Schema;
use serde_json::Value as Json;

use super::series::{Series, SeriesBuilder};
use crate::diagnostic::Result;
use crate::watch::Watch;

/// How pandas calls a level of an index that has no name, or a column's.
const STAND_IN: &str = "__index_level_";

/// The columns, with any named index before the others, as it is in a CSV file, and with no other index.
pub(in crate::data) fn put_first(
    mut columns: Vec<(String, Series)>,
    schema: &Schema,
    rows: usize,
    watch: &Watch,
) -> Result<Vec<(String, Series)>> {
    let metadata: Json =
        schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let fields = || metadata["columns"].as_array().into_iter().flatten();
    let mut ordered = Vec::new();
    for level in metadata["index_columns"].as_array().into_iter().flatten() {
        if let Some(position) = columns.iter().position(|(name, _)| level == name) {
            if fields().any(|field| field["field_name"] == *level && !field["name"].is_null()) {
                ordered.push(columns.remove(position));
            }
        } else if let (Some(name), Some(mut range)) = (level["name"].as_str(), range_of(level, rows)) {
            let mut series = SeriesBuilder::new(watch);
            range.try_for_each(|label| series.push_whole(label))?;
            let is_taken = columns.iter().any(|(own, _)| own == name);
            ordered.push((if is_taken { format!("{STAND_IN}0__") } else { name.to_owned() }, series.finish()));
        }
    }
    ordered.extend(columns.into_iter().filter(|(name, _)| !name.starts_with(STAND_IN)));
    Ok(ordered)
}

/// The labels of a range, unless the file has other rows than those that they were written for.
fn range_of(level: &Json, rows: usize) -> Option<impl Iterator<Item = i64>> {
    let [start, stop, step] = ["start", "stop", "step"].map(|name| level[name].as_i64().map(i128::from));
    let (start, stop, step) = (start?, stop?, step.filter(|&step| step != 0)?);
    let length = ((stop - start + step - step.signum()) / step).max(0);
    (length == rows as i128).then(|| (0..length).map(move |row| (start + row * step) as i64))
}
