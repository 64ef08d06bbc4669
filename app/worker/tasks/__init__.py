"""What each job runs, a module for each area. `app.worker.registry` loads every module here."""
