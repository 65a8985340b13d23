//! Short numbers, which their ids spell out, so that they need no interning.
//!
//! The natural numbers have a tag to themselves. The other short numbers share one with the interned numbers, and have
//! its lower payloads, in a band for each sign and number of places. Within a band, the ids rise with the values.
//!
//! | numbers | up to about |
//! |---|---|
//! | negative and whole | 33 million |
//! | one or two places, as money has | a million |
//! | three to seven places, as rates and measurements have | 16 million without the point |

use super::id::Tag;
use super::{Decimal, TermId};
use crate::diagnostic::Result;

/// A band is a whole number of blocks, so that an id's highest bits say which band it is in.
const BLOCK_BITS: u32 = 24;
const CENTS: u32 = 2;
const MOST_PLACES: usize = 7;

/// The places of each band, whether it is negative, and its blocks. The first has the commonest numbers, whose ids
/// then differ from those of naturals in few bits, as a radix sort likes.
const LAYOUT: [(u32, bool, u32); 13] = [
    (CENTS, false, 6),
    (CENTS, true, 6),
    (0, true, 2),
    (3, false, 1),
    (3, true, 1),
    (4, false, 1),
    (4, true, 1),
    (5, false, 1),
    (5, true, 1),
    (6, false, 1),
    (6, true, 1),
    (7, false, 1),
    (7, true, 1),
];

/// The numbers of one sign and one number of places.
#[derive(Clone, Copy)]
struct Band {
    /// The id of a mantissa, without its negation bit, is this much greater.
    zero: u32,
    /// How many mantissas it has, counted from 0 up or from -1 down.
    len: u32,
    places: u32,
}

struct Bands {
    /// By the places, and by whether the numbers are negative.
    by_kind: [[Band; 2]; MOST_PLACES + 1],
    /// By an id's highest bits.
    by_block: [Band; 1 << (31 - BLOCK_BITS)],
    end: usize,
}

const BANDS: Bands = {
    let none = Band { zero: 0, len: 0, places: 0 };
    let naturals = Band { zero: 0, len: TermId::PAYLOADS as u32, places: 0 };
    let mut bands = Bands { by_kind: [[none; 2]; MOST_PLACES + 1], by_block: [none; 1 << (31 - BLOCK_BITS)], end: 0 };
    bands.by_kind[0][0] = naturals;
    let mut block = 0;
    while block << BLOCK_BITS < TermId::PAYLOADS {
        bands.by_block[block] = naturals;
        block += 1;
    }
    let mut next = 0;
    while next < LAYOUT.len() {
        let (places, is_negative, blocks) = LAYOUT[next];
        let start = TermId::new(Tag::Number, bands.end).0 >> 1;
        let len = blocks << BLOCK_BITS;
        let band = Band { zero: if is_negative { start + len } else { start }, len, places };
        bands.by_kind[places as usize][is_negative as usize] = band;
        let mut block = 0;
        while block < blocks {
            bands.by_block[((start >> BLOCK_BITS) + block) as usize] = band;
            block += 1;
        }
        bands.end += len as usize;
        next += 1;
    }
    bands
};

impl TermId {
    /// The payload of the first interned number.
    const FIRST_INTERNED: usize = BANDS.end;

    /// No inline number has more digits than this.
    pub(crate) const INLINE_DIGITS: usize = 9;

    /// The id of an inline number, unless the limit on `digits` is so low that the number must be checked.
    #[inline]
    pub(super) fn inline_within(number: Decimal, digits: usize) -> Option<Self> {
        Self::inline(number).filter(|id| digits >= Self::INLINE_DIGITS || id.is_natural())
    }

    /// The id of the interned number with this index, which may be too large.
    #[inline]
    pub(super) fn interned_number(index: usize) -> Result<Self> {
        Self::checked(Tag::Number, Self::FIRST_INTERNED + index)
    }

    /// The index of an interned number, negated or not.
    #[inline]
    pub(super) fn interned_index(self) -> Option<usize> {
        if self.tag() == Tag::Number { self.payload().checked_sub(Self::FIRST_INTERNED) } else { None }
    }

    /// The id of a number that needs no interning. Each value has one id, whatever zeros its mantissa ends in.
    #[inline]
    pub(crate) fn inline(number: Decimal) -> Option<Self> {
        let mut mantissa = number.mantissa();
        let mut places = number.places();
        while places > CENTS && mantissa % 10 == 0 {
            mantissa /= 10;
            places -= 1;
        }
        if places == 1 {
            mantissa = mantissa.checked_mul(10)?;
            places = CENTS;
        }
        if places == CENTS && mantissa % 100 == 0 {
            mantissa /= 100;
            places = 0;
        }
        let band = BANDS.by_kind.get(places as usize)?[usize::from(mantissa < 0)];
        let rank = if mantissa < 0 { !mantissa } else { mantissa };
        (rank < i64::from(band.len)).then(|| Self(band.zero.wrapping_add(mantissa as u32) << 1))
    }

    /// The value of an unnegated inline number.
    #[inline]
    pub(crate) fn inline_value(self) -> Option<Decimal> {
        let band = BANDS.by_block[(self.0 >> (BLOCK_BITS + 1)) as usize];
        if band.len == 0 || self.is_negated() {
            return None;
        }
        Decimal::new(i64::from(self.0 >> 1) - i64::from(band.zero), band.places)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Number;

    fn id(text: &str) -> Option<TermId> {
        TermId::inline(Number::parse(text).unwrap().unwrap().to_decimal().unwrap())
    }

    #[test]
    fn each_band_ends_where_the_next_number_is_interned() {
        for (last, beyond) in [
            ("536870910", "536870911"),
            ("-33554432", "-33554433"),
            ("1006632.95", "1006632.96"),
            ("-1006632.96", "-1006632.97"),
            ("16777.215", "16777.216"),
            ("-1.6777216", "-1.6777217"),
            ("0.0000001", "0.00000001"),
        ] {
            assert_eq!(Number::from(id(last).unwrap().inline_value().unwrap()).to_string(), last);
            assert_eq!(id(beyond), None, "{beyond}");
        }
    }

    #[test]
    fn a_value_has_one_id_however_it_is_scaled() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..100_000 {
            let bits = random.u32(0..32);
            let number = Decimal::new(random.i64(-(1 << bits)..1 << bits), random.u32(0..9)).unwrap();
            let zeros = random.u32(0..6);
            let padded = Decimal::new(number.mantissa() * 10i64.pow(zeros), number.places() + zeros).unwrap();
            let id = TermId::inline(number);
            assert_eq!(id, TermId::inline(padded), "{number:?}");
            if let Some(id) = id {
                assert_eq!(id.inline_value(), Some(number));
                assert!(id.is_number() && id.interned_index().is_none() && (!id).inline_value().is_none());
            }
        }
    }
}
