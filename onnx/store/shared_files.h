/* Files of optimised models, which all of the server's processes map and so share. */
#pragma once

#include "onnx/runtime/session.h"
#include "onnx/store/digest.h"

typedef struct SharedModel
{
	const char *name;
	const Digest *digest;
	Session *session;
	/* This is kept with the files, since only the original graph can show it. */
	bool keeps_rows_apart;
} SharedModel;

/* These two ignore every failure but an interrupt, since a model can do without its files. */

/* Opens the model's session and sets `keeps_rows_apart`, if its files are there and intact. */
bool shared_files_open(Context *cx, SharedModel *model);
/* Writes them and does the same. It needs the lock, and a file from model_file_prepare(). */
bool shared_files_create(Context *cx, SharedModel *model, Bytes file);

/* Waits for any other writer. Gives -1 for no lock. An error releases the lock too. */
int shared_files_lock(void);
void shared_files_unlock(int lock);

/* A process that has them mapped is not disturbed. */
void shared_files_remove(const Digest *digest);
