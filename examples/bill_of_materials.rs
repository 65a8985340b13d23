//! A procedure that reads the knowledge base inside a recursion.
//!
//! An assembly costs the sum of its parts, which may be assemblies too. A fold can't say that, since
//! `Cost` would depend on a sum over itself. A procedure can wait for each part's cost in turn.

use belfrog::{Argument, Call, KnowledgeBase, Number, Procedure, Result, Signature, Stop};

/// `PartsCost(assembly, total)`.
struct PartsCost;

impl Procedure for PartsCost {
    fn signature(&self) -> Signature {
        Signature::new("PartsCost", ["+-"]).reads("Uses", 3).reads("Cost", 2)
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        // `all` gives every row, so `Uses` must not depend on this procedure.
        let uses = call.all("Uses", [call.argument(0).into(), Argument::ANY, Argument::ANY])?;
        // `one` gives the one value, which may. Asking for each before the first `?` saves repeating the call.
        let costs: Vec<_> = uses.iter().map(|row| call.one("Cost", [row[1]])).collect();
        let mut total = Number::ZERO;
        for (row, cost) in uses.iter().zip(costs) {
            let (Some(count), Some(cost)) = (row[2].as_number(), cost?.as_number()) else {
                return Err(Stop::failed(format!("the count and the cost of {} must be numbers", row[1])));
            };
            total = &total + &(&count * &cost);
        }
        call.answer([total]);
        Ok(())
    }
}

/// A knowledge base that works out `Cost(item, cost)` from `Price(item, cost)` and `Uses(item, part, count)`.
pub fn workshop() -> Result<KnowledgeBase> {
    let mut kb = KnowledgeBase::new();
    kb.register(PartsCost)?;
    kb.tell(
        "all(item,c)(Price(item,c) => Cost(item,c)).
         all(item,c)({Uses(item,_,_), PartsCost(item,c)} &=> Cost(item,c)).",
    )?;
    Ok(kb)
}

/// Prices a bicycle.
pub fn main() -> Result<()> {
    let mut kb = workshop()?;
    kb.tell(
        "Uses(bicycle, frame, 1).  Uses(bicycle, wheel, 2).
         Uses(wheel, rim, 1).  Uses(wheel, spoke, 32).  Uses(wheel, hub, 1).
         Uses(hub, axle, 1).  Uses(hub, bearing, 2).
         Price(frame, 180).  Price(rim, 24.50).  Price(spoke, 0.35).  Price(axle, 6).  Price(bearing, 3.10).",
    )?;

    let answers = kb.ask("Cost(bicycle, ?total)")?;
    print!("{answers}");
    assert_eq!(answers.to_string(), "Cost(bicycle,275.8)\n");
    Ok(())
}
