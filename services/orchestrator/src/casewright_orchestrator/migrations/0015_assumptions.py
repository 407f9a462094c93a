"""A way for a statement to fail as a whole when what it was made from is out of date."""

from casewright_runtime.schema.steps import execute

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    execute("""
        CREATE FUNCTION require(holds boolean) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
            IF holds THEN RETURN true; END IF; RAISE 'out of date, and tried again (harmless)'
                USING ERRCODE = 'CW001'; END $$;
    """)
