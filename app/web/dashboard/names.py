"""The dashboard's words for what the store holds."""

STATUSES = {
    "retained": "Retained",
    "underway": "Underway",
    "readmitted": "Let back in",
    "excluded": "Excluded",
    "erased": "Erased",
}
STEPS = {
    "eligibility": "Eligibility",
    "about": "Demographics",
    "headphones": "Headphone question",
    "volume": "Volume",
    "headphone_intro": "Headphone test example",
    "headphone_test": "Headphone test",
    "questionnaire": "Questionnaire",
    "instructions": "Instructions",
    "practice": "Practice",
    "test": "Trial",
    "anchor": "Anchor pair",
    "gold": "Gold item",
    "attention": "Attention check",
    "break": "Break",
}
"""In the order of a run."""
FAULTS = {
    "blocked": "blocked by the browser",
    "error": "failed to load",
    "stall": "stalled",
    "reported": "reported by the listener",
}
ACTIONS = {
    "include": "Included by hand",
    "exclude": "Excluded by hand",
    "undo": "Left to the rules",
    "erase": "Erased",
    "open": "Opened the study",
    "pause": "Paused the study",
    "close": "Closed the study",
    "invite": "Made invitations",
    "revoke_invitation": "Revoked an invitation",
    "publish": "Published a design",
    "correct": "Called an edit a correction",
    "keep_apart": "Kept an edit apart",
    "add_member": "Added a member",
    "remove_member": "Removed a member",
    "join_lab": "Moved into a lab",
    "archive": "Archived the study",
    "unarchive": "Brought the study back",
    "add_account": "Added an account",
    "remove_account": "Removed an account",
    "set_password": "Set a password",
    "sign_out_others": "Signed out every other browser",
}
