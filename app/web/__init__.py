"""HTTP: the webhook, the dashboard, its API, sign-in and set-up."""
