case_noun: application
dates: dmy
