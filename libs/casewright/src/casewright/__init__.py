"""What a program that uses casewright imports. It loads no server code."""
