_yolo = set()

is_session_yolo_enabled = _yolo.__contains__
enable_session_yolo = _yolo.add
disable_session_yolo = _yolo.discard
