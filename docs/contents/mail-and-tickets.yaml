title: Mail and tickets
introduction: |
  The rules by which casewright writes to customers and reads what they send.
  [Send and receive mail](../mail.md) and [Run a support desk](../support-desk.md) show how to set it up.
sections:
  Sending:
    - casewright_gateway.effects.mail.smtp.Smtp
    - casewright_gateway.effects.mail.senders.Senders.allow
  What is sent:
    - casewright_orchestrator.core.letter_html.as_html
    - casewright_intake.desk_settings.logos.LogoFile
    - casewright_claims.logic.checklist.requests_of
    - casewright_orchestrator.core.letters.on_letterhead
  Your own letter:
    - casewright_claims.tools.importer.notice.read_notice
    - casewright_claims.logic.letter._fill
    - casewright_orchestrator.core.letter_signature.above_signature
  Languages:
    - casewright_contracts.languages.language_named
    - casewright_claims.logic.wording.desk_language
  Receiving:
    - casewright_gateway.mail_in.poller.Watcher
    - casewright_gateway.mail_in.ingest.MailIngest
    - casewright_gateway.mail_in.parsing.open_mail
  The mailboxes file:
    - casewright_gateway.mail_in.settings._Mailbox
  How a mail finds its case:
    - casewright_gateway.mail_in.matching.place
    - casewright_gateway.mail_in.early_mail.EarlyMail
    - casewright_gateway.mail_in.ingest.MailIngest._against_a_new_case
    - casewright_intake.mail.envelopes._reply_to
  What a mail does to its case:
    - casewright_gateway.mail_in.matching.need_of_a_person
    - casewright_intake.mail.cover_notes.is_cover_note
    - casewright_intake.mail.contents._is_logo
    - casewright_gateway.mail_in.case_mail.CaseMail.tell_what_waits
  A support desk's files:
    - casewright_support.tools.importer.tickets.read_tickets
    - casewright_support.tools.importer.tickets.read_mail
    - casewright_support.tools.importer.one_ticket.read_fields
    - casewright_support.tools.importer.knowledge.read_articles
    - casewright_support.tools.importer.examples.read_examples
    - casewright_support.logic.matters.route_of
  Columns of orders.csv:
    - casewright_support.types.order.Order
  How a ticket is read:
    - casewright_support.tools.importer.tickets.new_ticket
    - casewright_support.tools.gist.gists
    - casewright_support.tools.mentions.find_mentions
    - casewright_support.tools.importer.tickets._answered_at
    - casewright_support.tools.mail_urgency.mail_urgency
  A ticket's matter:
    - casewright_support.types.matters.Matter
  A ticket's decision:
    - casewright_support.types.result.Code
    - casewright_support.logic.orders.about_order
  A ticket's result:
    - casewright_support.types.result.TicketResult
  A ticket's effects:
    - casewright_support.rules.effects.effects
    - casewright_support.rules.actions._refund
    - casewright_support.rules.actions._find_open
    - casewright_support.rules.actions._find
    - casewright_support.rules.edits.check_claims
  Closing a ticket:
    - casewright_approval.console.desk.close_ticket.close
  What the support workflow asks a model:
    - casewright_support.planners.model_steps.model_route
    - casewright_support.planners.model_steps.model_matter
    - casewright_support.planners.model_steps.model_wording
  The support agent:
    - casewright_support.planners
    - casewright_support.types.reads
    - casewright_support.planners.statement.conclude
  The example shop:
    - casewright_support.example_shop.create_app
