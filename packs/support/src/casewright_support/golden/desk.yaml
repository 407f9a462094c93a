refund_after_days: 7
