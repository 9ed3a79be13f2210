"""The methods that the IMSR_PreTree paper builds on and compares with, compiled like ours."""
