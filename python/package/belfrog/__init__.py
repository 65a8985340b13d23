"""A rule engine: SNePSLOG on semi-naive Datalog, with exact probabilities and your own procedures.

Tell a `KnowledgeBase` facts and rules, attach functions that the rules may call, and ask questions.
"""

from ._answers import Answer, Answers
from ._errors import BelfrogWarning, CancelledError, Error, ExpectationError, InputError, LimitError
from ._knowledge_base import Contradiction, KnowledgeBase, Reply
from ._native import VERSION, Diagnostic, Picture, Term
from ._proofs import Miss, Proof, Step

__version__ = VERSION

__all__ = [
    "Answer",
    "Answers",
    "BelfrogWarning",
    "CancelledError",
    "Contradiction",
    "Diagnostic",
    "Error",
    "ExpectationError",
    "InputError",
    "KnowledgeBase",
    "LimitError",
    "Miss",
    "Picture",
    "Proof",
    "Reply",
    "Step",
    "Term",
]
