from pathlib import Path

import pytest

import belfrog


@pytest.fixture
def kb():
    return belfrog.KnowledgeBase()


@pytest.fixture
def endless():
    """A knowledge base in which `Count(?n)` never ends."""
    kb = belfrog.KnowledgeBase(rounds=10**12, time=60)
    kb.tell("Count(0).  all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).")
    return kb


@pytest.fixture
def root():
    return Path(__file__).parents[2]
