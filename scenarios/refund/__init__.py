"""A refund agent that pays twice, its grader, and the script of its stand-in model. Start at demo.py."""
