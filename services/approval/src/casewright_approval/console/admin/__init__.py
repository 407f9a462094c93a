"""The administrator's pages: accounts, approval rules, rollouts and the emergency stop."""
