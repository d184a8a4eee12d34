"""Requests from clients, which resend their history or name their session: whose are they?"""
