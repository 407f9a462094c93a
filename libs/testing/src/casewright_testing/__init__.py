"""Tests a pack with no servers: its own code and the real gate, under a virtual clock."""

from casewright_testing.rehearsal import Played, Rehearsal
from casewright_testing.scripts import UNAVAILABLE, ScriptedModel, call

__all__ = ["UNAVAILABLE", "Played", "Rehearsal", "ScriptedModel", "call"]
