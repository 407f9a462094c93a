"""casewright beside DBOS and LangGraph, on one PostgreSQL and the same work."""
