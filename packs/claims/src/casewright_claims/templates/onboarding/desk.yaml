case_noun: request
follow_up:
  remind_after: [7 days, 7 days]
  escalate_after: 7 days
