-- PostgreSQL's image runs this once, when it creates its data.
CREATE DATABASE joorsync;
CREATE DATABASE joorsync_inbox;
CREATE DATABASE temporal;
CREATE DATABASE temporal_visibility;
