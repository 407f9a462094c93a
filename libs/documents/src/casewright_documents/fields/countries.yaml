# Signs of the country that a document comes from, which tell 03/04/2025 apart.
# Each is a regular expression, searched in the text as printed. The order with more signs wins.
dmy:
  - '[£€₹]|\b(?:GBP|EUR|CHF|AUD|NZD|SGD|MYR|INR|AED|IDR|THB|MXN|BRL)\b'
  - '(?<![A-Za-z])(?:RM|Rs\.?|Rp) ?\d|\(RM\)|\bRM\b|(?i:ringgit)'
  - '\b(?:VAT|IBAN|HMRC|PAYE|DVLA|NHS|ABN|GSTIN|UEN)\b|(?i:sort code|national insurance)'
  - '(?i:\bsdn\b|\bbhd\b|sdn\.?bhd|\bpty\b|\bpte\b|\bpvt\b|\bplc\b|\bgmbh\b)|\bS/B\b'
  - '(?i:\bjalan|\bjln\b|\btaman\b|selangor|kuala ?lumpur|johor)'
  - '(?i:malaysia|singapore|australia|new zealand|united kingdom|\bindia\b|\bireland\b)'
  - '(?i:tax ?invoice|driving licence)'
  - '\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b'
  - '\+ ?(?:[34]\d|6[0-24-6]|91)[ (-]?\d'
  - '(?i:\bdd[/.-]mm[/.-]yy)'
mdy:
  - '(?:\b|(?<=[a-z]))(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]),? ?\d{5}(?:-?\d{4})?(?![\d.,]?\d)'
  - '\b(?:USA|USD|SSN|IRS|FDIC|FICA|DMV|W-2)\b|(?i:united states|social security|medicare tax)'
  - '(?i)\b(?:California|Texas|Florida|New York|Illinois|Pennsylvania|Ohio|Michigan|Arizona|Massachusetts|Virginia|Washington|Colorado|Oregon|New Jersey|Carolina)\b'
  - '\([2-9]\d\d\) ?\d{3}-\d{4}\b|\b[2-9]\d\d-\d{3}-\d{4}\b'
  - '(?i:driver.?s? licen?se\b|routing number|zip code|checking account)'
  - '(?i:\bmm[/.-]dd[/.-]yy)'
