// A meshed machine part, with its faces lit and its edges drawn, turning a degree a frame.
SetFactory("OpenCASCADE");
Box(1) = {-2, -1, -0.4, 4, 2, 0.8};
Cylinder(2) = {-1, 0, -1, 0, 0, 2, 0.6};
Sphere(3) = {1, 0, 0.4, 0.7};
BooleanDifference{Volume{1}; Delete;}{Volume{2, 3}; Delete;}
Mesh.MeshSizeMax = 0.05;
Mesh 2;
Mesh.SurfaceFaces = 1;
General.DetachedMenu = 0;
General.MenuWidth = 0;
General.GraphicsWidth = 1280;
General.GraphicsHeight = 720;
General.GraphicsPositionX = 0;
General.GraphicsPositionY = 0;
General.FltkRefreshRate = 0;
General.Trackball = 0;
General.RotationX = -55;
For angle In {1:1000000}
  General.RotationZ = angle;
  Draw;
EndFor
