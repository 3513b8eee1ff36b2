"""One file a dialog. A dialog is plain state that takes keys at once, so typing ahead is never lost."""
