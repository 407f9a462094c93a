case_noun: request
dates: dmy
