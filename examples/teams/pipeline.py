"""Pipeline: the seats, then the diary. A stage that does not succeed stops the line."""

from hall import CHECKERS, CHECKS, DIARY, SEATS, hall, ruling, show

from casewright_planning.teams import Pipeline

CLERK = Pipeline(CHECKS, conclude=lambda work, found: ruling(found, found[SEATS], found[DIARY]))
DESK = hall(CLERK, [SEATS, DIARY], CHECKERS)

if __name__ == "__main__":
    show(DESK)
