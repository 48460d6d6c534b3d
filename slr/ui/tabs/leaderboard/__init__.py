"""The leaderboard tab: its layout, tables and figures."""
