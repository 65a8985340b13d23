//! The arguments of `Posterior`, `Share`, `MostLikely`, `Entails`, `BestSubset` and `Support`.

use belfrog::{Call, Mode, Signature, Stop};

use super::mu::Mu;

/// One of the procedures. `has_mu` is for the arity that takes mu.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Posterior { has_mu: bool },
    Share,
    MostLikely { has_mu: bool },
    Entails,
    BestSubset,
    Support,
}

impl Kind {
    pub fn signature(self) -> Signature {
        let mu = |has_mu| if has_mu { "+" } else { "" };
        let signature = match self {
            Kind::Posterior { has_mu } => Signature::new("Posterior", [&*format!("+?+{}-", mu(has_mu))])
                .whole(1)
                .help("Posterior(data,a,premises,[mu,]p)", "p is the probability of a in the data, given the premises"),
            Kind::Share => Signature::new("Share", ["+?++-"])
                .whole(1)
                .help("Share(data,a,premises,mu,p)", "p is Posterior's probability without the noise on a"),
            Kind::MostLikely { has_mu } => Signature::new("MostLikely", [&*format!("+++{}-", mu(has_mu))]).help(
                "MostLikely(data,column,premises,[mu,]value)",
                "no value of the column is more probable, given the premises",
            ),
            Kind::Entails => Signature::new("Entails", [Mode::new("+++").single()])
                .help("Entails(data,premises,a)", "a is true in all the data that come closest to the premises"),
            Kind::BestSubset => Signature::new("BestSubset", ["++-"])
                .whole(2)
                .help("BestSubset(data,premises,s)", "s is a largest subset of the premises that some datum satisfies"),
            Kind::Support => Signature::new("Support", [Mode::new("++-").single()])
                .help("Support(data,premises,n)", "n is the weight of the data that satisfy every premise"),
        };
        let names = ["Observed", "Datum", "TrueIn", "evidenceOf", "rowOf", "allModels", "column", "number"];
        signature.whole(self.premises()).interprets(names).reads_any().costly()
    }

    /// The position of the premises among the arguments.
    pub fn premises(self) -> usize {
        match self {
            Self::Posterior { .. } | Self::Share | Self::MostLikely { .. } => 2,
            _ => 1,
        }
    }

    pub fn has_mu(self) -> bool {
        matches!(self, Self::Posterior { has_mu: true } | Self::Share | Self::MostLikely { has_mu: true })
    }

    pub fn mu(self, call: &Call<'_>) -> Result<Mu, Stop> {
        match self {
            _ if self.has_mu() => Mu::fixed(call.argument(3)),
            Self::Support => Ok(Mu::CERTAIN),
            _ => Ok(Mu::LIMIT),
        }
    }
}
