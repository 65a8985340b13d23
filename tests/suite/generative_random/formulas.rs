//! Random formulas over a few atoms, each with its models.

use fastrand::Rng;

pub const ATOMS: usize = 4;
pub const MODELS: usize = 1 << ATOMS;

/// A formula's text, and a bit for each model that it is true in.
#[derive(Clone)]
pub struct Formula {
    pub text: String,
    pub models: u16,
}

pub fn models_where(test: impl Fn(usize) -> bool) -> u16 {
    (0..MODELS).filter(|&model| test(model)).map(|model| 1 << model).sum()
}

fn count(formulas: &[Formula], model: usize) -> usize {
    formulas.iter().filter(|formula| formula.holds(model)).count()
}

pub fn braced<'a>(formulas: impl IntoIterator<Item = &'a Formula>) -> String {
    format!("{{{}}}", formulas.into_iter().map(|formula| &*formula.text).collect::<Vec<_>>().join(","))
}

impl Formula {
    pub fn holds(&self, model: usize) -> bool {
        self.models >> model & 1 == 1
    }

    pub fn random(random: &mut Rng, depth: usize) -> Self {
        let plain = if depth == 0 || random.u8(..3) == 0 {
            let atom = random.usize(..ATOMS);
            Self { text: format!("a{atom}"), models: models_where(|model| model >> atom & 1 == 1) }
        } else {
            Self::compound(random, depth)
        };
        if random.u8(..3) == 0 { Self { text: format!("~{}", plain.text), models: !plain.models } } else { plain }
    }

    fn compound(random: &mut Rng, depth: usize) -> Self {
        let size = random.usize(2..=4);
        let members: Vec<_> = (0..size).map(|_| Self::random(random, depth - 1)).collect();
        let (list, low) = (braced(&members), random.usize(1..size));
        let high = random.usize(low..size);
        let counting = |word: &str, test: &dyn Fn(usize) -> bool| Self {
            text: format!("{word}{list}"),
            models: models_where(|model| test(count(&members, model))),
        };
        let consequents = [0; 2].map(|_| Self::random(random, 0));
        let rule = |arrow: &str, needed: usize| Self {
            text: format!("({list} {arrow} {})", braced(&consequents)),
            models: models_where(|model| count(&members, model) < needed || count(&consequents, model) == 2),
        };
        match random.u8(..11) {
            0 => counting("and", &|count| count == size),
            1 => counting("or", &|count| count > 0),
            2 => counting("xor", &|count| count == 1),
            3 => counting("nand", &|count| count < size),
            4 => counting("nor", &|count| count == 0),
            5 => counting("iff", &|count| count == 0 || count == size),
            6 => counting(&format!("andor({low},{high})"), &|count| (low..=high).contains(&count)),
            7 => counting(&format!("thresh({low},{high})"), &|count| count < low || count > high),
            8 => rule("=>", 1),
            9 => rule("&=>", size),
            _ => rule(&format!("{low}=>"), low),
        }
    }
}
