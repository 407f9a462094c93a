-- A stand-in for your system of record.
CREATE TABLE claims (
    number text PRIMARY KEY,
    loss_date text NOT NULL,
    customer text NOT NULL,
    email text NOT NULL,
    documents text NOT NULL,
    revision integer NOT NULL DEFAULT 1,  -- Your system raises it with each change.
    sent_revision integer NOT NULL DEFAULT 0,
    state text,
    decision text
);
CREATE TABLE sync (cursor text);
INSERT INTO sync VALUES (NULL);
INSERT INTO claims (number, loss_date, customer, email, documents) VALUES
    ('S-1', '2026-03-02', 'Omar Haddad', 'omar.haddad@example.com', 'Claim form'),
    ('S-2', '2026-03-05', 'Lena Vogel', 'lena.vogel@example.com', 'Claim form; Police report');
